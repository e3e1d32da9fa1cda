// Written for any Node, so that an old one says so instead of failing on newer syntax.
if (parseInt(process.versions.node, 10) < 20) {
  (process.argv[2] === 'serve' ? process.stdout : process.stderr).write(
    'Slipway needs Node.js 20 or later and found ' +
      process.version +
      '; install a newer one or set SLIPWAY_NODE to its path.\n'
  );
  process.exitCode = 2;
} else {
  require('./main.cjs');
}
