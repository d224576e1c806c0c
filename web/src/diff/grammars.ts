import { common, createLowlight } from "lowlight";

export type Lowlight = ReturnType<typeof createLowlight>;

const AT_ONCE = 4;

/** Registering a grammar builds it, and all of them in one task would hold the page up. */
export async function build(): Promise<Lowlight> {
  const lowlight = createLowlight();
  for (const [index, [name, grammar]] of Object.entries(common).entries()) {
    if (index % AT_ONCE === 0) await new Promise((later) => setTimeout(later));
    lowlight.register(name, grammar);
  }
  return lowlight;
}
