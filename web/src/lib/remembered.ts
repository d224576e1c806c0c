import { create, type StoreApi, type UseBoundStore } from "zustand";
import { persist } from "zustand/middleware";

/** A store that survives a reload, and that the browser's other tabs share. */
export function remembered<T extends object>(name: string, initial: T): UseBoundStore<StoreApi<T>> {
  const key = `loom.${name}`;
  const store = create<T>()(persist(() => initial, { name: key }));
  addEventListener("storage", (event) => {
    if (event.key === key) void store.persist.rehydrate();
  });
  return store;
}
