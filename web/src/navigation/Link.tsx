import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { linkTo, navigate, useRoute } from "./location";
import type { Route } from "./route";

export function Link({ to, ...props }: ComponentProps<"a"> & { to: Partial<Route> }): ReactNode {
  const href = useRoute((route) => linkTo(to, route));
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    navigate(to);
  }
  return <a {...props} href={href} onClick={follow} />;
}
