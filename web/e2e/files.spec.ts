import { expect, expectAccessible, test } from "./support/test";

const MARKUP = '<img src="x" onerror="throw 1">';

test("the Explorer opens files by keyboard, with a notice for what it cannot show", async ({
  loom,
  page,
  open,
}) => {
  loom.write("src/page.html", `${MARKUP}\n`);
  loom.write("image.png", Buffer.from([0x89, 0, 1]));
  loom.write("large.log", "x".repeat(2_100_000));
  loom.write("../secret", "not for the web");
  await loom.exec("ln", ["-s", "../secret", "outside"]);
  await open();
  const dock = page.getByRole("complementary", { name: "File", exact: true });
  const entry = (name) => page.getByRole("treeitem", { name });

  await entry("src").press("ArrowRight");
  await expect(entry("page.html untracked")).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(dock).toContainText(MARKUP);
  await expectAccessible(page);
  await page.reload();
  await expect(dock).toContainText(MARKUP);

  const notices = {
    "image.png": "Binary file",
    "large.log": "the limit is 2.0 MB",
    outside: "leaves the tree",
  };
  for (const [name, notice] of Object.entries(notices)) {
    await entry(name).click();
    await expect(dock).toContainText(notice);
  }
});

test("Search finds text and names, and opens a file at the line", async ({ loom, page, open }) => {
  loom.write(
    "src/long.ts",
    `${"let filler;\n".repeat(899)}call(*needle);\n${"let rest;\n".repeat(99)}`,
  );
  await open();
  await page.getByRole("button", { name: "Search", exact: true }).last().click();
  const rail = page.getByRole("complementary", { name: "Search" });
  const box = rail.getByRole("searchbox");

  await box.fill("(*NEEDLE");
  await expect(rail).toContainText("1 line in 1 file");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.locator('[data-line="900"][aria-current]')).toBeInViewport();
  await expectAccessible(page);

  await rail.getByRole("button", { name: "Regular expression" }).click();
  await expect(rail).toContainText("Cannot search for that");
  await rail.getByRole("button", { name: "Name" }).click();
  await box.fill("slong");
  await expect(rail.getByRole("link")).toHaveText(["long.tssrc"]);
});

test("Source Control follows the tree, and shows who waits for the user", async ({
  loom,
  page,
  open,
}) => {
  loom.write("a.txt", "one\n");
  await loom.exec("sh", ["-c", "git add . && git commit -qm first"]);
  await open();
  await page.getByRole("button", { name: "Source Control" }).click();
  const rail = page.getByRole("complementary", { name: "Source Control" });
  await expect(rail).toContainText(/main.*No changes/);

  loom.write("a.txt", "two\n");
  await loom.script({ act: { shellWithApproval: "git push" } });
  await loom.run("send", "-a", "claude", "--detach", "Add a file");
  await expect(rail.getByRole("link", { name: "Asks you" })).toBeVisible();
  await rail.getByRole("link", { name: "a.txt modified" }).click();
  const dock = page.getByRole("complementary", { name: "File", exact: true });
  await expect(dock.getByRole("group", { name: "Diff" })).toContainText(/−one.*\+two/);
  await expectAccessible(page);
  await dock.getByRole("button", { name: "File", exact: true }).click();
  await expect(dock.getByRole("group", { name: "Text of the file" })).toHaveText("two");
});
