import { type ReactNode, useEffect, useState } from "react";
import { awaitDaemon } from "../api/proof";
import { useAction } from "../api/queries";
import { useSession } from "../api/session";
import { signIn, useSignIn } from "../api/signIn";
import { isTouch } from "../lib/device";
import { Button } from "../ui/Button";
import { Field, Input } from "../ui/Field";
import { ProblemText, Wording } from "../ui/States";
import styles from "./SignedOut.module.css";

/** An app on an iOS home screen cannot be opened by a link, so it takes a typed code too. */
export function SignedOut(): ReactNode {
  const problem = useSignIn((state) => state.problem);
  const [code, setCode] = useState("");
  const pairing = useAction(signIn);
  const { isDisowned, wasRevoked } = useSession();
  useEffect(awaitDaemon, []);
  return (
    <main className={`scroll ${styles.page}`}>
      <form
        className={`stack ${styles.form}`}
        onSubmit={(event) => {
          event.preventDefault();
          pairing.mutate(code.trim());
        }}
      >
        <img src="/app/icon.svg" alt="" width={48} height={48} />
        <h1>Sign in to Loom</h1>
        <p className="muted">
          <Wording>
            {isTouch()
              ? "Run `loom pair` on your computer. Scan its QR code with the camera, or type its code here."
              : "Run `loom web` in a terminal. It opens a link that signs this browser in. On another computer, type the code from `loom pair`."}
          </Wording>
        </p>
        {isDisowned && (
          <p className="muted">
            What answers on Loom's port does not know this device. Its drafts and unsent messages
            are kept.
          </p>
        )}
        {wasRevoked && (
          <p className="muted">
            This device was revoked, so its drafts and unsent messages were deleted.
          </p>
        )}
        <Field label="Pairing code">
          {(id) => (
            <Input
              id={id}
              className={styles.code}
              placeholder="XXXX-XXXX"
              autoCapitalize="characters"
              autoCorrect="off"
              spellCheck={false}
              enterKeyHint="go"
              value={code}
              onChange={(event) => setCode(event.target.value)}
            />
          )}
        </Field>
        {problem && !pairing.isPending && (
          <p role="alert" className="small toned" data-tone="err">
            <ProblemText problem={problem} />
          </p>
        )}
        <Button
          type="submit"
          variant="primary"
          size="md"
          disabled={!code.trim() || pairing.isPending}
        >
          Pair this device
        </Button>
      </form>
    </main>
  );
}
