export const launchOptions = {
  executablePath: process.env.LOOM_TEST_BROWSER,
  args: ["--disable-gpu", "--disable-quic"],
};
