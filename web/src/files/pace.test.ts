import { expect, test, vi } from "vitest";
import { paced } from "./pace";

/** The seconds at which a tree is read, when a read takes `cost` and a prompt comes at `prompts`. */
async function reads(seconds, { cost = 0, prompts = [] } = {}) {
  vi.useFakeTimers({ now: 0 }).clearAllTimers();
  const times = [];
  const prompt = paced(async () => {
    times.push(Date.now() / 1_000);
    if (cost) await new Promise((done) => setTimeout(done, cost * 1_000));
    return false;
  });
  for (const second of prompts) setTimeout(prompt, second * 1_000);
  await vi.advanceTimersByTimeAsync(seconds * 1_000);
  return times;
}

test("a quiet tree is read less and less often, and at once when prompted", async () => {
  expect(await reads(190)).toEqual([4, 12.5, 29, 61.5, 122, 182.5]);
  expect(await reads(25, { prompts: [20] })).toEqual([4, 12.5, 20, 24.5]);
});

test("a flood of prompts takes a tenth of the time, and its last is not lost", async () => {
  const prompts = Array.from({ length: 150 }, (_, n) => 1 + n / 10);
  expect(await reads(30, { cost: 1, prompts })).toEqual([1, 11, 21]);
});
