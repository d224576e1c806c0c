import "@fontsource-variable/geist";
import "./styles/tokens.css";
import "./styles/base.css";
import "./install/offer";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries";
import { signInFromLink } from "./api/signIn";
import { native } from "./desktop/native";
import { App } from "./shell/App";
import { headStart } from "./shell/headStart";
import { followWindow } from "./shell/shells";
import { applyTheme } from "./shell/theme";

applyTheme();
addEventListener("hashchange", signInFromLink);
const signingIn = signInFromLink();
if (native) void signingIn.then(async () => (await import("./desktop/join")).joinWindow());
// Not awaited: a shell imports from this file's bundle, and would wait for it in turn.
void Promise.all([signingIn.then(headStart), followWindow()]).then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <CSPProvider disableStyleElements>
        <QueryClientProvider client={queries}>
          <App />
        </QueryClientProvider>
      </CSPProvider>
    </StrictMode>,
  ),
);
