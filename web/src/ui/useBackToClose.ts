import { useEffect, useEffectEvent } from "react";
import { isTouch } from "../lib/device";

declare const CloseWatcher: (new () => { onclose: () => void; destroy: () => void }) | undefined;

/** Android's back gesture closes what is open, and leaves the screen below it. */
export function useBackToClose(isOpen: boolean, onClose: () => void): void {
  const close = useEffectEvent(onClose);
  useEffect(() => {
    // With a keyboard it would also take Escape, which has been dealt with.
    if (!isOpen || !isTouch() || typeof CloseWatcher === "undefined") return;
    const watcher = new CloseWatcher();
    watcher.onclose = close;
    return () => watcher.destroy();
  }, [isOpen]);
}
