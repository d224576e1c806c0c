// What kind of device the page is on.

/** A narrow window, or a phone on its side. */
export const PHONE = "(width < 900px), (pointer: coarse) and (height < 500px)";

const NAMES: [RegExp, string][] = [
  [/iPhone/, "iPhone"],
  [/iPad/, "iPad"],
  [/Android.*Mobile/, "Android phone"],
  [/Android/, "Android tablet"],
];

/** The desktop window never is: the workspace's strips are its title bar. */
export function isPhone(): boolean {
  return matchMedia(PHONE).matches && !("loomNative" in window);
}

export function isTouch(): boolean {
  return matchMedia("(pointer: coarse)").matches;
}

/** Whether it was opened from a home screen, and not in a browser's tab. */
export function isInstalled(): boolean {
  return matchMedia("(display-mode: standalone)").matches;
}

export function isIos(): boolean {
  return deviceName(navigator)?.startsWith("iP") ?? false;
}

/** A desktop's browser has none. */
export function deviceName({
  userAgent,
  maxTouchPoints,
}: Pick<Navigator, "userAgent" | "maxTouchPoints">): string | undefined {
  // An iPad passes itself off as a Mac.
  if (userAgent.includes("Macintosh") && maxTouchPoints > 1) return "iPad";
  return NAMES.find(([pattern]) => pattern.test(userAgent))?.[1];
}
