// When the tree is read again. Editors change files too, and tell the daemon nothing.

/** The waits between reads that nothing prompted. They grow while nothing changes. */
const IDLE = { least: 4_000, most: 60_000 };
const LEAST_REST = 500;
/** A slow tree is read less often, so that looking takes at most a tenth of the time. */
const REST_PER_WORK = 9;

/**
 * Calls `read`, which says whether it found a change, from now on. The function that it returns
 * says that there may be one.
 */
export function paced(read: (isPrompted: boolean) => Promise<boolean>): () => void {
  let idle = IDLE.least;
  let isPrompted = false;
  let wake = (): void => {};
  const sleep = (millis: number): Promise<void> => new Promise((done) => setTimeout(done, millis));

  async function keepReading(): Promise<never> {
    for (;;) {
      if (!isPrompted)
        await Promise.race([
          sleep(idle),
          new Promise<void>((done) => {
            wake = done;
          }),
        ]);
      const [wasPrompted, began] = [isPrompted, performance.now()];
      isPrompted = false;
      const hasChanged = await read(wasPrompted);
      idle = hasChanged || wasPrompted ? IDLE.least : Math.min(2 * idle, IDLE.most);
      await sleep(
        Math.min(Math.max(LEAST_REST, REST_PER_WORK * (performance.now() - began)), IDLE.most),
      );
    }
  }

  void keepReading();
  return () => {
    isPrompted = true;
    wake();
  };
}
