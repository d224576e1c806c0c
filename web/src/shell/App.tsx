import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "../api/queries";
import { admitted, useSession } from "../api/session";
import { Boundary } from "../ui/Boundary";
import { Toaster } from "../ui/Toaster";
import { SignedOut } from "./SignedOut";
import { useShell } from "./shells";

export function draw(): void {
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <CSPProvider disableStyleElements>
        <QueryClientProvider client={queries}>
          <App />
          <Toaster />
        </QueryClientProvider>
      </CSPProvider>
    </StrictMode>,
  );
}

function App(): ReactNode {
  const token = useSession((session) => admitted(session)?.token);
  const { View } = useShell();
  return <Boundary>{token ? View && <View key={token} /> : <SignedOut />}</Boundary>;
}
