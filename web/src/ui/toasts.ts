import { create } from "zustand";
import type { Problem } from "../api/schema";

export interface Toast {
  id: number;
  content: string | Problem;
  /** It names work that is under way. */
  isPending?: boolean;
}

const SHOWN = 3;
const LIFETIME = 5_000;
/** Work that is done within this needs no word. */
const PROMPT = 400;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

let lastId = 0;

export function toast(text: string): void {
  const id = show(text);
  setTimeout(() => dismiss(id), LIFETIME);
}

/** Names the work for as long as it goes on. */
export function toastDuring<T>(text: string, work: Promise<T>): Promise<T> {
  let id = 0;
  const timer = setTimeout(() => {
    id = show(text, true);
  }, PROMPT);
  return work.finally(() => {
    clearTimeout(timer);
    dismiss(id);
  });
}

/** It stays until it is dismissed, since it may name a command to copy. */
export function toastProblem(problem: Problem): void {
  show(problem);
}

export function dismiss(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

function show(content: Toast["content"], isPending?: boolean): number {
  const id = ++lastId;
  const differs = (other: Toast): boolean =>
    JSON.stringify(other.content) !== JSON.stringify(content);
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(differs), { id, content, isPending }].slice(-SHOWN),
  }));
  return id;
}
