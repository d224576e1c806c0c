import { create, type StoreApi, type UseBoundStore } from "zustand";
import { createJSONStorage, persist, type StateStorage } from "zustand/middleware";

const PREFIX = "loom.";

/** How to reset each store that this page has loaded, by its name. */
const resets = new Map<string, () => void>();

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
  const key = PREFIX + name;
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
  resets.set(name, () => store.setState(initial, true));
  return store;
}

/** Deletes all that the app keeps in this browser's storage, whichever page wrote it. */
export function forgetAll({ but }: { but: string[] }): void {
  for (const [name, reset] of resets) if (!but.includes(name)) reset();
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX) && !but.includes(key.slice(PREFIX.length))) storage.removeItem(key);
  }
}
