import { Component, type ReactNode } from "react";
import { Failure } from "./States";

interface State {
  error?: unknown;
}

/** Keeps a pane's faults to that pane. */
export class Boundary extends Component<{ children: ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { error };
  }

  override render(): ReactNode {
    // A reload also mends the commonest cause: a newer daemon, which lacks this page's scripts.
    if (this.state.error)
      return <Failure error={this.state.error} retry={() => location.reload()} />;
    return this.props.children;
  }
}
