/** Chromium would otherwise look for updates and sync in the background. */
export const LAUNCH_OPTIONS = {
  executablePath: process.env.SLIPWAY_TEST_BROWSER,
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic'
  ]
};
