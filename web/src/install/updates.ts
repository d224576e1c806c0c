import { onConnected, useLive } from "../api/live";
import { renewWorker } from "./worker";

const FIRST_WAIT = 1_000;
const LONGEST_WAIT = 600_000;

/** Follows the daemon to each new build, until the function that it returns is called. */
export function followBuilds(): () => void {
  let retry: ReturnType<typeof setTimeout> | undefined;
  function attempt(wait: number): void {
    clearTimeout(retry);
    // Only a daemon that has proved itself is asked.
    if (useLive.getState().connection !== "connected") return;
    update().catch(() => {
      clearTimeout(retry);
      retry = setTimeout(attempt, wait, Math.min(2 * wait, LONGEST_WAIT));
    });
  }
  return onConnected(() => attempt(FIRST_WAIT));
}

async function update(): Promise<void> {
  // The name of the first script holds a hash of all the others.
  const own = document.querySelector("script[type=module]")?.getAttribute("src");
  const page = await fetch("/app/index.html");
  if (!own || !page.ok || (await page.text()).includes(own)) return;
  await renewWorker();
  while (isInUse()) await new Promise((later) => setTimeout(later, 1_000));
  location.reload();
}

/** Drafts and the outbox survive a reload, but an open form or a half-typed word does not. */
function isInUse(): boolean {
  const fields = document.querySelectorAll<HTMLInputElement>("input:not([type]), textarea:focus");
  const isOverlaid = document.querySelector("[role=dialog], [role=menu]") !== null;
  return isOverlaid || [...fields].some((field) => field.value !== "");
}
