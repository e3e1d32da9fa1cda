// Written for any Node, so that an old one says so instead of failing on newer syntax.
if (parseInt(process.versions.node, 10) < 20) {
  (process.argv[2] === 'serve' ? process.stdout : process.stderr).write(
    'Slipway needs Node.js 20 or later and found ' +
      process.version +
      '; install a newer one or set SLIPWAY_NODE to its path.\n'
  );
  process.exitCode = 2;
} else {
  start(require('node:fs'), require('node:vm'), __dirname + '/main.cjs');
}

/** With the code that V8 made of it at build time. Another version of Node passes over that. */
function start(fs, vm, file) {
  const source = '(function (require, module, exports) {' + fs.readFileSync(file, 'utf8') + '\n})';
  const cache = file + '.cache';
  const isBuild = process.argv[2] === '--write-code-cache';
  const script = new vm.Script(source, {
    filename: file,
    cachedData: isBuild ? undefined : fs.readFileSync(cache)
  });
  if (isBuild) {
    process.argv.splice(2, 1);
    process.on('exit', () => fs.writeFileSync(cache, script.createCachedData()));
  }
  script.runInThisContext()(require, module, exports);
}
