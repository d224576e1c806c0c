import { remembered } from "../lib/remembered";

export const useTheme = remembered<{ theme: "dark" | "light" }>("theme", { theme: "dark" });

/** Keeps the page in the chosen theme from now on. */
export function applyTheme(): void {
  function apply(): void {
    const root = document.documentElement;
    root.setAttribute("data-theme", useTheme.getState().theme);
    // A phone paints its own bars in this.
    const background = getComputedStyle(root).getPropertyValue("--background");
    document.querySelector("meta[name=theme-color]")?.setAttribute("content", background);
  }
  apply();
  useTheme.subscribe(apply);
}

export function toggleTheme(): void {
  useTheme.setState(({ theme }) => ({ theme: theme === "dark" ? "light" : "dark" }));
}
