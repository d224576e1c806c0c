import { remembered } from "../lib/remembered";

export const useTheme = remembered<{ theme: "dark" | "light" }>("theme", { theme: "dark" });

/** Keeps the page in the chosen theme from now on. */
export function applyTheme(): void {
  const apply = (): void =>
    document.documentElement.setAttribute("data-theme", useTheme.getState().theme);
  apply();
  useTheme.subscribe(apply);
}

export function toggleTheme(): void {
  useTheme.setState(({ theme }) => ({ theme: theme === "dark" ? "light" : "dark" }));
}
