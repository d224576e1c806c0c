//! The small words by which people mark how long a statement is meant to hold.
//!
//! No phrase here names a subject: they are grammar, and serve any project. `^` ties a phrase to
//! the start of a clause and `$` to its end. English comes first, then Spanish, Portuguese, French,
//! German, Russian, Chinese and Japanese, which have only the strongest cues.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// It lays down a rule in so many words.
    Rule,
    /// It may hold from now on.
    Lasting,
    Prohibition,
    Obligation,
    Taste,
    /// The user asks for attention.
    Emphasis,
    /// It is about all things of a kind.
    Universal,
    /// It is about the team or the project.
    Ours,
    /// It says what to do whenever something happens.
    Habit,
    Limit,

    /// It takes back what was said.
    Retraction,
    /// It may take something back, or only add to it.
    Afterthought,
    /// Something is different from before.
    Change,
    Choice,
    Dismissal,
    Hedge,
    /// A hedge that cannot be a guess at a fault's cause.
    Undecided,
    Deferral,
    /// A question, told and not asked.
    Unresolved,

    /// It holds for the present step.
    Once,
    /// It is tied to a moment.
    Moment,
    Fault,
    /// It guesses at a cause.
    Diagnosis,
    /// A request in the form of a question.
    Request,

    /// In an agent's reply, a proposal.
    Offer,
    /// In an agent's offer, a step that every task has. Yes or no to that settles nothing.
    Routine,
    Assent,
    Refusal,
    /// It only keeps a longer phrase from being read as a shorter one.
    Idiom,
}

pub const LEXICON: &[(Cue, &str)] = &[
    (
        Cue::Rule,
        "^always, ^never, dont ever, do not ever, should always, should never, must always, \
         must never, must not, you always, to always, to never, from now on, from here on, \
         from here out, from this point, going forward, moving forward, ^in the future, \
         in future, for future, henceforth, until further notice, as a rule, at all times, \
         no exceptions, under no, every time you, each time you, whenever you, any time you, \
         i prefer, ^prefer, ^stop using, ^stop adding, ^stop doing, keep in mind, bear in mind, \
         ^remember that, siempre, nunca, jamás, a partir de ahora, de ahora en adelante, sempre, \
         a partir de agora, toujours, jamais, désormais, à partir de maintenant, immer, nie, \
         niemals, ab jetzt, ab sofort, grundsätzlich, stets, künftig, всегда, никогда, отныне, \
         впредь, 一律, 永远, 始终, 以后, 今后, 从现在, 统一, 必须, 常に, 必ず, 今後",
    ),
    (
        Cue::Lasting,
        "always, never, ever, forever, in all cases, consistently, from today, from now, \
         by default, in general, generally, no matter, regardless, every time, each time, \
         any time, anytime, whenever, rule, rules, policy, convention, conventions, guideline, \
         guidelines, style, standard, principle, habit, permanently, for good, house style, \
         our practice, standing, full stop$, period$, thats the deal, thats how, as a matter of, \
         across the board, and will stay, rule of thumb, tradition, next time, cada vez que, 总是, \
         每次, 默认, いつも",
    ),
    (
        Cue::Prohibition,
        "^dont, ^do not, ^avoid, ^no more, ^stop using, ^stop adding, ^stop doing, ^quit, \
         is banned, are banned, is off limits, not be, never be, ^no need to, ^lay off, ^cut out, \
         ^enough with, read only, i wont have, i will not, we cant use, we cannot, do not want, \
         dont ever, not ok, not okay, not acceptable, unacceptable, ^stay away, ^stay out, \
         ^steer clear, ^hands off, ^refrain, ^lets not, ^try not, must not, mustnt, may not, \
         shall not, not allowed, not permitted, forbidden, banned, off limits, a no go, we dont, \
         we do not, i dont want, i do not want, you dont, you cant, you shouldnt, you should not, \
         not to be, under no, alone$, untouched, dont want you, taboo, a hard line, a red line, \
         dealbreaker, deal breaker, out of bounds, stays out, stay out of, stay off, stays off, \
         no place in, sacred, ^no uses, ^no toques, evita, prohibido, ^não, evite, ^ne, évite, \
         interdit, ^kein, ^keine, ^keinen, vermeide, verboten, darf nicht, dürfen nicht, нельзя, \
         ^не, избегай, 不要, 禁止, 不能, 不许, 不准, 别用, 避免, ないで",
    ),
    (
        Cue::Obligation,
        "must, should, shouldnt, shall, ought, has to, have to, needs to, may only, can only, \
         allowed to, ^only the, ^only a, you need to, you are to, supposed to, wants a, gotta, \
         need to be, needs a, got to be, make sure, be sure, ensure, required, requires, require, \
         mandatory, expected to, is to be, are to be, want you to, like you to, need you to, \
         only, debe, deben, hay que, tiene que, tienen que, solo, deve, devem, doit, doivent, \
         il faut, muss, müssen, soll, sollen, nur, должен, должны, только, 必须, 一定, 务必, \
         应该, 都要, 只用, 只能, べき",
    ),
    (
        Cue::Taste,
        "prefer, prefers, preferred, preference, preferably, id rather, would rather, much rather, \
         suit me, suits me, works for me, work for me, helps me, help me$, confuse me, \
         confuses me, im used to, im new to, im not a, i work, my preference, i appreciate, \
         i enjoy, id like all, bad practice, best practice, good practice, better than, a waste, \
         is noise, are noise, ugly, id sooner, i like, we like, i love, i dont like, \
         i do not like, dislike, i hate, hates, i loathe, cant stand, a fan, no fan, not keen, \
         annoy, annoys, irritate, irritates, bug me, bugs me, bother me, bothers me, drive me, \
         drives me, make me, makes me, pet peeve, allergic, i care, i dont care, i value, \
         i expect, i trust, i dont trust, i find, i tend, i usually, i normally, myself, my style, \
         my taste, to me$, for me$, is fine, are fine, is enough, is plenty, beats, wins over, \
         easier for me, better for me, best for me, lands better, lose me, loses me, lost on me, \
         wasted on me, over my head, in my book, i learn, i learned, i skim, cant abide, i detest, \
         i despise, cringe, a stickler, picky, fussy, partial to, i favour, i favor, how i like, \
         way i like, i can handle, im colourblind, im colorblind, self taught, prefiero, me gusta, \
         me gustan, odio, prefiro, je préfère, lieber, bevorzuge, ich mag, предпочитаю, 喜欢, 习惯, \
         偏好, 讨厌, 好き",
    ),
    (
        Cue::Emphasis,
        "^remember, keep in mind, bear in mind, dont forget, ^note that, for the record, \
         for reference, so you know, fyi, promised, agreed to, heads up, be aware, important, \
         matters, crucial, essential, non negotiable, requirement, requirements, constraint, \
         constraints, goal, priority, recuerda, importante, lembre, wichtig, denk daran, \
         merk dir, важно, помни, 记住, 注意, 重要",
    ),
    (
        Cue::Universal,
        "all, every, each, any, anything, everything, everywhere, anywhere, anyone, anybody, \
         everyone, everybody, ^nobody, ^no one, ^nothing, whoever, wherever, whatever, \
         throughout, across, per, todo, todos, todas, cada, cualquier, tous, toutes, chaque, \
         alle, alles, jede, jeder, jedes, überall, все, каждый, 所有, 都, 每, 任何, 全部, すべて",
    ),
    (
        Cue::Ours,
        "we, our, ours, us, ^were, weve, team, company, for this project, for this repo, \
         for this app, for this codebase, for this product, around here, this repo, this project, \
         this codebase, this app, this shop, the repo, the project, the codebase, nuestro, \
         nuestra, usamos, nosso, nous, notre, wir, unser, unsere, bei uns, мы, у нас, 我们",
    ),
    (
        Cue::Habit,
        "when you, if you, before you, after you, once you, as you go, when youre, if youre, \
         when i say, if i say, when i ask, if i ask, whenever you, every time you, each time you, \
         you must, you should, you have to, you may, you can always, feel free, your replies, \
         your answers, your responses, your messages, your commits, i mean, leave to me, \
         is my job, is mine, i handle, when writing, when adding, when making, when committing, \
         when merging, when naming, when in doubt, if in doubt, when unsure, if unsure, \
         if something, when something, when a, if a, before any, before a, ask me, ask first, \
         ask before, check with me, tell me before, tell me when, tell me if, without asking, \
         where possible, when possible, usually, normally, antes de, avant de, bevor, wenn du, \
         之前先",
    ),
    (
        Cue::Limit,
        "at most, at least, no more than, no longer than, up to, max, maximum, minimum, stuck on, \
         stuck with, locked to, pinned to, limited to, restricted to, limit, cap, capped, \
         ceiling, floor, budget, deadline, tops$, or less, or fewer, or more, or newer, or later, \
         como máximo, höchstens, mindestens, 最多, 至少, 不超过",
    ),
    (
        Cue::Retraction,
        "scratch that, scratch what, scrap that, scrap what, strike that, forget what, \
         ignore what, disregard, take it back, nvm the, nvm that, never mind the, never mind what, \
         ^sorry i gave, ^sorry i said, ^sorry i told, i gave you the wrong, misremembered, \
         i mixed up, ignore my, forget my, i lied, earlier i, rethought, reconsidered, \
         thought about it, u turn, backtrack, take that back, take back, changed my mind, \
         change of plan, change of plans, change of heart, second thought, second thoughts, \
         on reflection, i was wrong, was wrong, had it wrong, got that wrong, i misspoke, \
         correction, i said, i told you, contrary to, after all, overruled, overrides, supersedes, \
         reversing, going back on, i know i said, i know what i said, like i wrote, as i wrote, \
         i wrote you, flip flop, flip flopping, reversing myself, walking that back, \
         walk that back, about face, changing my mind, changed his mind, changed her mind, \
         changed their mind, changing my tune, eating my words, spoke too soon, jumped the gun, \
         stand corrected, misinformed, miscounted, my earlier, amend, amendment, superseded, \
         overrode, talked me, new value, new number, new figure, new limit, final answer, \
         was a mistake, was too ambitious, changed it$, mejor no, cambié de, olvida lo, \
         me equivoqué, finalement, doch nicht, doch lieber, korrektur, передумал, 改主意, 说错, 更正, \
         やっぱり",
    ),
    (
        Cue::Afterthought,
        "actually, ^wait no, ^no wait, turns out, ^update$, in fact, i meant, en realidad, ^nvm, \
         my mistake, my bad, as it turns out, in the end, in hindsight, slept on it, heard back, \
         update from, news from, en fait, eigentlich, на самом деле, 其实, 还是",
    ),
    (
        Cue::Change,
        "no longer, anymore, any more, as of, is now, are now, now$, becomes, instead, swap to, \
         has changed, have changed, revised, supersede, these days, nowadays, used to, from here, \
         become, replaces, replace that, switch to, switched to, switching to, moved to, \
         moving to, changed to, back to, make that, make it, new plan, goes up to, goes down to, \
         drops to, falls to, rises to, comes down to, comes up to, shrinks to, grows to, moves to, \
         shifts to, switches to, changes to, slips to, slipped to, bumped to, raised to, \
         lowered to, reduced to, increased to, extended to, cut to, renamed, up from, down from, \
         rather than, will be called, is over$, is cut, is history, are history, is cancelled, \
         are cancelled, is retired, ya no, ahora es, nicht mehr, больше не, 改成, 改用, 改为, 不再, 换成",
    ),
    (
        Cue::Choice,
        "go with, going with, went with, lets use, lets keep, lets stick, well use, well go, \
         well keep, we will, decided, decision, settled, agreed, chose, signed off, vamos con, \
         decidimos, wir nehmen, entschieden, решили, 决定, 就用",
    ),
    (
        Cue::Dismissal,
        "is out$, are out$, ruled out, rule out, off the table, out of the question, out of scope, \
         not an option, tried it, tried that, a hard no, not gonna, not touching, wont happen, \
         its a no, is a no, no good, a bad fit, didnt work out, not for us, no thanks to, \
         walked away, passed on, turned down, i dont want to use, not interested, no point, nope, \
         is dead, ^drop the idea, dropped it, dropped that, i tried and, we considered, \
         we looked at, not happening, not worth, non starter, dead end, we tried, weve tried, \
         already tried, gave up on, ditched, abandoned, rejected, vetoed, decided against, \
         ^forget, ^skip, ^no to, said no, not going to, not going with, not using, not doing, \
         we wont, no need for, overkill, dont bother, scrapped, binned, axed, got the axe, nixed, \
         shelved, shot down, declined, dismissed, discontinued, threw it away, threw it out, \
         ripped it out, backed out of, bounced off, soured on, a bust, flopped, can die, a nope, \
         answer is no, no thank you$, never again, off the list, off the menu, not on the cards, \
         count me out, i am against, im against, opposed to, i refuse, will not fly, wont fly, ew, \
         yuck, descartado, descartamos, nada de, kommt nicht, отказались, 放弃, 不考虑, 不用",
    ),
    (
        Cue::Hedge,
        "maybe, might, perhaps, possibly, potentially, probably, likely, we could, we may, i may, \
         could be nice, could be worth, could be good, could work, would be nice, be nice, \
         be cool, nice to have, ^what if, i wonder, wonder, wonders, wondering, not sure, unsure, \
         conceivably, in theory, chances are, a chance, would be interesting, would be fun, \
         would be neat, would be cute, would be good, could be fun, could be cool, could be cute, \
         could be interesting, it could be that, rumour, rumours, rumor, rumors, idk, dunno, \
         who knows, or something$, quizá, quizás, tal vez, a lo mejor, talvez, peut être, \
         vielleicht, eventuell, может быть, возможно, 也许, 可能, 或许, かも",
    ),
    (
        Cue::Undecided,
        "undecided, not decided, havent decided, hasnt decided, nothing decided, no decision, \
         not a decision, not settled, no idea if, not sure if, not sure whether, kinda want, \
         kind of want, sort of want, leaning to, leaning towards, leaning toward, im leaning, \
         floated, flirting with, playing with the, talk of, early days, unconfirmed, \
         not confirmed, made up my mind, not agreed, jury is, just musing, food for thought, \
         something to consider, worth considering, worth a thought, for consideration, not now$, \
         not a request, no action, could see, can imagine, could imagine, part of me, not final, \
         not committed, not committing, not sold, not convinced, no promises, no commitment, \
         on the fence, up in the air, on the table, tentative, tentatively, tbd, lean towards, \
         lean toward, tempted, toying, mulling, considering, thinking about, thinking of, \
         thinking out loud, thinking aloud, brainstorming, spitballing, idea, a thought, \
         an option, possibility, open to, torn, half a mind, in two minds, dont hold me, \
         dont act on, dont build, well see, depends on, depending on, back and forth, \
         not married to, not wedded to, set in stone, shower thought, random thought, \
         wild thought, half baked, pie in the sky, long shot, wishlist, wish list, stretch goal, \
         daydream, daydreaming, a dream, as dream, noodling, kicking around, chewing on, \
         rattling around, back burner, back of my mind, throwing it out, grain of salt, \
         dont quote me, either way$, fifty fifty, 50/50, coin flip, toss up, percent sold, \
         percent sure, percent convinced, half sold, hesitate, hesitant, hesitating, wavering, \
         lukewarm, agnostic, no strong opinion, isnt off the table, not off the table, \
         wouldnt rule, not ruling, nothing firm, nothing final, no promise, jurys, did not decide, \
         didnt decide, has not decided, have not decided, yet to decide, under discussion, \
         under consideration, provisional, provisionally, hypothetical, hypothetically, \
         speculative, too early to, could be persuaded, we will see, we shall see, pencil in, \
         no lo sé, no está decidido, pas décidé, noch offen, nicht entschieden, nicht sicher, \
         не решил, 还没定, 没决定, 没想好, 考虑, 再说, 未定, mal sehen, ya veremos, on verra",
    ),
    (
        Cue::Deferral,
        "eventually, someday, some day, one day, at some point, down the line, down the road, \
         later, long term, longer term, next year, next quarter, after launch, another day, \
         another time, backlog, park, parking, no need to answer, no rush, más adelante, \
         algún día, plus tard, später, irgendwann, потом, 将来, 以后再, 回头",
    ),
    (
        Cue::Once,
        "for now, right now, this time, this once, this one, for today, for a sec, for a second, \
         for this$, for this task, for this test, for a minute, for a moment, for the moment, \
         yet, temporarily, temporary, throwaway, quick, quickly, one off, this step, this change, \
         this fix, this run, this commit, por ahora, todavía, pour le moment, erstmal, vorerst, \
         пока, 暂时, 这次, 一下, 先别",
    ),
    (
        Cue::Moment,
        "now, today, todays, yesterday, yesterdays, tonight, tomorrow, this morning, \
         this afternoon, last night, last nights, overnight, ago, earlier, just, again, still, \
         already, suddenly, currently, so far, since, lunch, while, ahora, hoy, ayer, otra vez, \
         agora, maintenant, encore, jetzt, gerade, heute, gestern, wieder, nochmal, сейчас, \
         опять, 现在, 刚才, 刚刚, 今天, 又, 再",
    ),
    (
        Cue::Fault,
        "error, fail, fails, failed, failing, broken, broke, crash, it says, comes out, come out, \
         comes back, displays, renders, overflows, overlaps, flickers, jumps, noticed, off by, \
         the wrong, not showing, not loading, returning, glitch, issue, problem, warning, \
         exception, timeout, times out, crashes, crashed, crashing, bug, hangs, hung, stuck, \
         freezes, throws, blank, empty, missing, wrong, weird, weirdly, odd, strange, slow, \
         twice, doesnt, isnt, arent, wont, i cant, not working, shows, showing, looks, seems, \
         appears, disappears, keeps, somehow, sometimes, randomly, undefined, null, falla, \
         no funciona, erreur, fehler, kaputt, ошибка, не работает, 报错, 不对, 失败, 问题, 好像, \
         raro, leer, mal, komisch",
    ),
    (
        Cue::Diagnosis,
        "could be, might be, may be, must be, must have, it must, it should, that should, \
         this should, ^should be, maybe its, maybe the, maybe it, maybe a, probably the, \
         probably a, probably just, i think, i guess, i suppose, i suspect, i bet, not sure why, \
         not sure what, wonder why, no idea, any idea, dont know",
    ),
    (
        Cue::Request,
        "^can you, ^could you, ^would you, ^will you, ^can u, ^mind, ^help me, ^show me, \
         ^give me, ^let me, ^lets, ^try, ^go ahead, ^puedes, ^peux tu, ^kannst du, 帮我",
    ),
    (
        Cue::Assent,
        "^yes, ^yeah, ^yep, ^yup, ^sure, ^ok$, ^okay$, ^agreed, ^fine$, go ahead, go for it, \
         do it, do that, please do, sounds good, sounds right, good idea, works for me, \
         that works, lgtm, ^sí, ^vale, ^dale, ^sim, ^oui, ^ja, ^да, ^好, ^可以, ^行, ^はい",
    ),
    (
        Cue::Refusal,
        "^no$, no$, ^nope, ^nah, ^not that, ^not now, no thanks, no thank you, id rather not, \
         would rather not, prefer not, ^no i, ^no we, ^no that, ^no thats, ^no dont, ^no it, \
         ^not if, ^not for, ^not with, ^not until, ^never$, no way, absolutely not, \
         definitely not, certainly not, please dont, please not$, ^negative$, ^dont$, rather not, \
         better not, ^lets not, bad idea, ^pass$, hard pass, hard no, ^leave it, ^non$, ^nein, \
         ^não$, ^нет, ^不行, ^不用, ^不要, ^算了, ^いいえ",
    ),
    (
        Cue::Idiom,
        "never mind, dont worry, no worries, no problem, at all, all good, all right, thats all, \
         do not worry, not sure i, make sure this, make sure your, make sure it, every time it, \
         whenever it, whenever the, all of a sudden, for some reason, all the, i like it, \
         i like this, i like that, i like where, i like how, i love it, as always, thank you, \
         immer noch",
    ),
    (
        Cue::Unresolved,
        "open question, unresolved, unanswered, unclear, unknown, find out whether, find out if, \
         figure out whether, figured out how, figured out whether, worked out how, \
         still dont know, work out whether, need to find out, need to figure out, \
         need to work out, need to decide, have to decide, to be decided, question is, \
         question of, no idea who, no idea yet, dont know who, dont know yet, dont know if, \
         nobody knows, remains to be seen, open point, open topic, open issue, loose end, \
         a mystery, big mystery, never figured out, never did figure, never worked out, \
         never settled, has to work out, has to find out, needs to find out, yet to establish, \
         to clarify, no answer on, nobody could tell, nobody can tell, anyones guess, beats me, \
         a pin in, not clear who, not clear whether, not clear how, falta saber, queda por, \
         offene frage, unklar, 待定, 不清楚",
    ),
    (
        Cue::Offer,
        "i could, i can, we could, we can, i suggest, id suggest, i recommend, id recommend, \
         let me know if, let me know which, i propose, if you, if youd",
    ),
    (
        Cue::Routine,
        "to commit, i commit, to push, i push, to run, i run, to continue, i continue, \
         to proceed, i proceed, go on, keep going, to look, i look, take a look, to test, i test, \
         also test, tidy, clean up, document, explain, next$, anything else, any questions, \
         let me know if, let me know how",
    ),
];
