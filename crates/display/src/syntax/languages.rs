//! What the lexer knows of each language.

pub struct Language {
    /// What a fence may call it, separated by spaces.
    pub names: &'static str,
    pub shape: Shape,
    pub comments: Pairs,
    /// The characters that enclose a string on one line.
    pub quotes: &'static str,
    /// What encloses a string of any number of lines.
    pub long_quotes: Pairs,
    /// Separated by spaces.
    pub keywords: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Code,
    /// Code with patterns between slashes.
    Script,
    /// Code whose keywords have any case.
    Query,
    /// Commands and their arguments.
    Shell,
    /// Keys and their values.
    Data,
    Markup,
    Diff,
}

/// What opens and what closes. The first that fits applies.
type Pairs = &'static [(&'static str, &'static str)];

const SLASHES: Pairs = &[("//", "\n"), ("/*", "*/")];
const HASH: Pairs = &[("#", "\n")];
const BACKTICKS: Pairs = &[("`", "`")];
const TRIPLES: Pairs = &[("\"\"\"", "\"\"\""), ("'''", "'''")];

const BARE: Language = Language {
    names: "",
    shape: Shape::Code,
    comments: &[],
    quotes: "\"'",
    long_quotes: &[],
    keywords: "",
};

pub fn named(name: &str) -> Option<&'static Language> {
    ALL.iter().find(|language| language.names.split(' ').any(|it| it.eq_ignore_ascii_case(name)))
}

pub const ALL: &[Language] = &[
    Language {
        names: "rust rs",
        comments: SLASHES,
        quotes: "",
        long_quotes: &[("r#\"", "\"#"), ("\"", "\"")],
        keywords: "as async await break const continue crate dyn else enum extern fn for if impl \
            in let loop match mod move mut pub ref return self static struct super trait type \
            unsafe use where while bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 \
            u64 u128 usize",
        ..BARE
    },
    Language {
        names: "js javascript jsx mjs cjs ts typescript tsx mts",
        shape: Shape::Script,
        comments: SLASHES,
        long_quotes: BACKTICKS,
        keywords: "abstract any as async await boolean break case catch class const continue \
            declare default delete do else enum export extends finally for from function if \
            implements import in instanceof interface keyof let namespace never new number of \
            private protected public readonly return satisfies static string super switch this \
            throw try type typeof unknown var void while yield",
        ..BARE
    },
    Language {
        names: "py python python3 starlark bzl",
        comments: HASH,
        long_quotes: TRIPLES,
        keywords: "and as assert async await break case class continue def del elif else except \
            finally for from global if import in is lambda match nonlocal not or pass raise \
            return self try while with yield",
        ..BARE
    },
    Language {
        names: "go golang",
        comments: SLASHES,
        quotes: "\"",
        long_quotes: BACKTICKS,
        keywords: "any bool break byte case chan const continue default defer else error \
            fallthrough float64 for func go goto if import int int32 int64 interface map package \
            range return rune select string struct switch type uint uint32 uint64 var",
        ..BARE
    },
    Language {
        names: "c h cpp c++ cc cxx hpp objc objective-c cuda glsl",
        comments: SLASHES,
        quotes: "\"",
        keywords: "auto bool break case catch char class const constexpr continue default delete \
            do double else enum explicit extern float for goto if inline int long namespace new \
            noexcept operator override private protected public return short signed size_t \
            sizeof static struct switch template this throw try typedef typename union unsigned \
            using virtual void volatile while",
        ..BARE
    },
    Language {
        names: "java cs csharp c# dart groovy gradle",
        comments: SLASHES,
        long_quotes: TRIPLES,
        keywords: "abstract as async await bool boolean break byte case catch char class const \
            continue def default do double else enum extends final finally float for foreach if \
            implements import in instanceof int interface internal is late long namespace new \
            out override package private protected public readonly record required return sealed \
            static string struct super switch synchronized this throw throws try using var \
            virtual void while yield",
        ..BARE
    },
    Language {
        names: "kotlin kt kts scala",
        comments: SLASHES,
        quotes: "\"",
        long_quotes: TRIPLES,
        keywords: "abstract as break by case catch class companion continue data def do else \
            enum extends finally for fun given if implicit import in interface internal is \
            lateinit lazy match new object open override package private protected return sealed \
            super suspend this throw trait try val var when while with yield",
        ..BARE
    },
    Language {
        names: "swift",
        comments: SLASHES,
        quotes: "\"",
        long_quotes: TRIPLES,
        keywords: "actor any as async await break case catch class continue default defer do \
            else enum extension final for func guard if import in init inout is let mutating \
            override private protocol public return self some static struct super switch throw \
            throws try typealias var weak where while",
        ..BARE
    },
    Language {
        names: "zig",
        comments: SLASHES,
        quotes: "\"",
        keywords: "and break catch comptime const continue defer else enum errdefer error export \
            extern fn for if inline or orelse pub return struct switch test try union \
            unreachable var void while",
        ..BARE
    },
    Language {
        names: "php",
        comments: &[("//", "\n"), ("/*", "*/"), ("#", "\n")],
        keywords: "abstract as break case catch class const continue default echo else elseif \
            enum extends final finally fn for foreach function if implements interface match \
            namespace new private protected public readonly require return static switch throw \
            trait try use while yield",
        ..BARE
    },
    Language {
        names: "ruby rb crystal",
        comments: HASH,
        keywords: "and begin break case class def do else elsif end ensure for if in include \
            module next not or private raise require rescue return self super then unless until \
            when while yield",
        ..BARE
    },
    Language {
        names: "elixir ex exs",
        comments: HASH,
        long_quotes: TRIPLES,
        keywords: "after alias and case catch cond def defimpl defmacro defmodule defp \
            defprotocol defstruct do else end fn for if import in not or raise receive require \
            rescue try unless use when with",
        ..BARE
    },
    Language {
        names: "perl pl",
        comments: HASH,
        keywords: "and else elsif eq for foreach if last local my ne next not or our package \
            return sub unless until use while",
        ..BARE
    },
    Language {
        names: "r julia jl",
        comments: HASH,
        quotes: "\"",
        long_quotes: TRIPLES,
        keywords: "begin break const continue do else elseif end export for function if import \
            in let library module next repeat return struct using while",
        ..BARE
    },
    Language {
        names: "lua",
        comments: &[("--[[", "]]"), ("--", "\n")],
        long_quotes: &[("[[", "]]")],
        keywords: "and break do else elseif end for function goto if in local not or repeat \
            return then until while",
        ..BARE
    },
    Language {
        names: "haskell hs elm purescript",
        comments: &[("--", "\n"), ("{-", "-}")],
        quotes: "\"",
        keywords: "as case class data deriving do else exposing forall if import in instance let \
            module newtype of qualified then type where",
        ..BARE
    },
    Language {
        names: "ocaml ml fsharp",
        comments: &[("(*", "*)")],
        quotes: "\"",
        keywords: "and begin do done else end exception for fun function if in let match member \
            module mutable of open rec sig struct then try type val when with",
        ..BARE
    },
    Language {
        names: "clojure clj lisp elisp scheme",
        comments: &[(";", "\n")],
        quotes: "",
        long_quotes: &[("\"", "\"")],
        keywords: "cond def define defmacro defn defun do fn if lambda let loop ns recur require \
            setq when",
        ..BARE
    },
    Language {
        names: "nix",
        comments: &[("#", "\n"), ("/*", "*/")],
        quotes: "\"",
        long_quotes: &[("''", "''")],
        keywords: "assert else if import in inherit let rec then with",
        ..BARE
    },
    Language {
        names: "proto protobuf prisma thrift",
        comments: SLASHES,
        quotes: "\"",
        keywords: "datasource enum generator import map message model oneof option optional \
            package repeated reserved returns rpc service stream struct syntax",
        ..BARE
    },
    Language {
        names: "graphql gql",
        comments: HASH,
        quotes: "\"",
        long_quotes: TRIPLES,
        keywords: "enum extend fragment implements input interface mutation on query scalar \
            schema subscription type union",
        ..BARE
    },
    Language {
        names: "sql mysql postgres postgresql psql sqlite",
        shape: Shape::Query,
        comments: &[("--", "\n"), ("/*", "*/")],
        keywords: "add all alter and as asc begin between by cascade case check column commit \
            conflict constraint create default delete desc distinct do drop else end exists \
            foreign from group having if in index inner insert into is join key left like limit \
            not null offset on or order outer over partition primary references returning right \
            rollback select set table then trigger union unique update using values view when \
            where with",
        ..BARE
    },
    Language {
        names: "sh bash zsh fish shell console shell-session powershell pwsh ps1 make makefile",
        shape: Shape::Shell,
        comments: HASH,
        keywords: "case do done elif else end esac export fi for function if in local return \
            then until while",
        ..BARE
    },
    Language {
        names: "dockerfile docker containerfile",
        shape: Shape::Shell,
        comments: HASH,
        keywords: "ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER \
            VOLUME WORKDIR",
        ..BARE
    },
    Language { names: "json jsonc json5 jsonl", shape: Shape::Data, comments: SLASHES, ..BARE },
    Language {
        names: "yaml yml toml ini cfg conf env dotenv properties",
        shape: Shape::Data,
        comments: HASH,
        long_quotes: TRIPLES,
        ..BARE
    },
    Language {
        names: "hcl terraform tf",
        shape: Shape::Data,
        comments: &[("#", "\n"), ("//", "\n"), ("/*", "*/")],
        quotes: "\"",
        keywords: "data locals module output provider resource terraform variable",
        ..BARE
    },
    Language {
        names: "css scss less",
        shape: Shape::Data,
        comments: &[("/*", "*/")],
        keywords: "container import important keyframes layer media supports",
        ..BARE
    },
    Language {
        names: "html xml svg vue svelte plist",
        shape: Shape::Markup,
        comments: &[("<!--", "-->")],
        ..BARE
    },
    Language { names: "diff patch", shape: Shape::Diff, ..BARE },
];
