import { type ComponentType, type ReactNode, useLayoutEffect } from "react";
import { create } from "zustand";
import { Loading } from "./States";

/**
 * A component whose script is fetched when it is first drawn. With React's own `lazy`, a fallback
 * stays for 300 ms, however soon the script is there. A failure goes to the nearest `Boundary`.
 */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile: ReactNode = <Loading />,
): ComponentType<Props> {
  const useScript = create<{ default?: ComponentType<Props>; error?: unknown }>(() => ({}));
  // biome-ignore lint/correctness/noComponentHookFactories: like `lazy`, it is called once, by a module
  return function Deferred(props): ReactNode {
    const { default: Content, error } = useScript();
    useLayoutEffect(() => {
      if (!Content) load().then(useScript.setState, (error) => useScript.setState({ error }));
    }, [Content]);
    if (error) throw error;
    return Content ? <Content {...props} /> : meanwhile;
  };
}
