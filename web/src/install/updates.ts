import { onConnected } from "../api/live";
import { renewWorker } from "./worker";

/** Follows the daemon to each new build, until the function that it returns is called. */
export function followBuilds(): () => void {
  // Only a daemon that has proved itself is asked, and one that fails is asked again next time.
  return onConnected(() => update().catch(() => {}));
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
