import { expect, test } from "vitest";
import { routeObstacle } from "./dialogs";

test("a route is not offered for a task that it would change", () => {
  expect(routeObstacle({ attachments: [] })).toBeUndefined();
  expect(routeObstacle({ mode: "read-only" })).toBe("A route cannot be Read-only");
});
