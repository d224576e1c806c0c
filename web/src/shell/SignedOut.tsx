import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { useSignIn } from "../api/signIn";
import { Empty, ProblemText, Wording } from "../ui/States";

export function SignedOut(): ReactNode {
  const problem = useSignIn((state) => state.problem);
  return (
    <main className="stack grow">
      <Empty icon={KeyRound} title="Sign in to Loom">
        {problem ? (
          <ProblemText problem={problem} />
        ) : (
          <Wording>
            Run `loom web` in a terminal. It opens a link that signs this browser in.
          </Wording>
        )}
      </Empty>
    </main>
  );
}
