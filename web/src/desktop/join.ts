import "./chrome.css";
import { admitted, useSession } from "../api/session";
import { parseRoute } from "../navigation/route";
import { openChat } from "../projects/chats";
import { useTheme } from "../shell/theme";
import { toast, toastProblem } from "../ui/toasts";
import { type News, native } from "./native";

/** Ties the page to the desktop window, if it is in one. Call it once a link has signed it in. */
export function joinWindow(): void {
  if (!native) return;
  const { platform, connect, setTheme } = native;
  document.documentElement.setAttribute("data-desktop", platform);
  addEventListener("loom-native", ({ detail }) => hear(detail));

  void setTheme(useTheme.getState().theme);
  useTheme.subscribe(({ theme }) => setTheme(theme));

  if (!admitted()) void connect();
  useSession.subscribe((session, before) => admitted(before) && !admitted(session) && connect());
}

function hear(news: News): void {
  if (news.kind === "open") {
    const { project, chat } = parseRoute(new URL(news.path, location.origin));
    if (project && chat) void openChat(project, chat);
  } else if (news.kind === "saved") {
    toast(`Saved to ${news.path ?? "Downloads"}`);
  } else {
    const hint = "Check that your downloads folder exists and has room.";
    toastProblem({ code: "storage", message: "the file could not be saved", hint });
  }
}
