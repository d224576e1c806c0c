import { create, type StoreApi, type UseBoundStore } from "zustand";
import { createJSONStorage, persist, type StateStorage } from "zustand/middleware";

const storage: StateStorage = {
  getItem: (key) => localStorage.getItem(key),
  removeItem: (key) => localStorage.removeItem(key),
  setItem(key, value): void {
    try {
      localStorage.setItem(key, value);
    } catch {
      // The browser's storage is full. The state still holds until a reload.
    }
  },
};

/** A store that survives a reload, and that the browser's other tabs share. */
export function remembered<T extends object>(name: string, initial: T): UseBoundStore<StoreApi<T>> {
  const key = `loom.${name}`;
  const store = create<T>()(
    persist(() => initial, {
      name: key,
      storage: createJSONStorage(() => storage),
      // What another tab cleared is missing from the JSON, so the current state must not fill it in.
      merge: (saved) => ({ ...initial, ...(saved as T) }),
    }),
  );
  addEventListener("storage", (event) => {
    if (event.key === key) void store.persist.rehydrate();
  });
  return store;
}
