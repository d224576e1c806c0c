// The first script. It is small, so the daemon is being asked while the views are still loading.

import "@fontsource-variable/geist";
import "./styles/tokens.css";
import "./styles/base.css";
import "./install/offer";
import { followProjects } from "./api/live";
import { reportPresence } from "./api/presence";
import { whileAdmitted } from "./api/session";
import { signInFromLink } from "./api/signIn";
import { native } from "./desktop/native";
import { keepSubscribed } from "./install/push";
import { followBuilds } from "./install/updates";
import { keepPosting } from "./outbox/post";
import { headStart } from "./shell/headStart";
import { followWindow } from "./shell/shells";
import { applyTheme } from "./shell/theme";

addEventListener("hashchange", signInFromLink);
const starting = signInFromLink().then(() => {
  headStart();
  whileAdmitted(followProjects, followBuilds, keepPosting, keepSubscribed, reportPresence);
});
if (native) void starting.then(async () => (await import("./desktop/join")).joinWindow());
// Not awaited: the views import from this file's bundle, and would wait for it in turn.
void Promise.all([import("./shell/App"), followWindow(), starting]).then(([{ draw }]) => draw());
applyTheme();
