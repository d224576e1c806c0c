import { create } from "zustand";

interface InstallPrompt extends Event {
  prompt: () => Promise<unknown>;
}

/** Chromium's offer to install the app. It can be taken once, and only from a tap. */
export const useInstallOffer = create<{ install?: () => Promise<unknown> }>(() => ({}));

addEventListener("beforeinstallprompt", (offer) => {
  const install = (): Promise<unknown> =>
    (offer as InstallPrompt).prompt().finally(() => useInstallOffer.setState({}, true));
  useInstallOffer.setState({ install });
});
