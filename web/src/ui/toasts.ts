import { create } from "zustand";
import type { Problem } from "../api/schema";

export interface Toast {
  id: number;
  content: string | Problem;
}

const SHOWN = 3;
const LIFETIME = 5_000;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

let lastId = 0;

export function toast(text: string): void {
  const id = show(text);
  setTimeout(() => dismiss(id), LIFETIME);
}

/** It stays until it is dismissed, since it may name a command to copy. */
export function toastProblem(problem: Problem): void {
  show(problem);
}

export function dismiss(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

function show(content: Toast["content"]): number {
  const id = ++lastId;
  const differs = (other: Toast): boolean =>
    JSON.stringify(other.content) !== JSON.stringify(content);
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(differs), { id, content }].slice(-SHOWN),
  }));
  return id;
}
