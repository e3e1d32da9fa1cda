// The half of laptop.ts that lives in the network namespace, until its standard input closes.
const { execFileSync } = require('node:child_process');
const { connect, createServer } = require('node:net');

const [folder, apiAddress, apiPort] = process.argv.slice(2);

function join(near, far) {
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
}

execFileSync('ip', ['link', 'set', 'lo', 'up']);
execFileSync('ip', ['address', 'add', `${apiAddress}/32`, 'dev', 'lo']);

// A connection from outside begins with the five digits of the port that it is for.
createServer(near => {
  near.once('readable', () => {
    const port = Number(near.read(5)?.toString());
    return port ? join(near, connect({ port, host: '127.0.0.1', noDelay: true })) : near.destroy();
  });
}).listen(`${folder}/ports`);

createServer({ noDelay: true }, near => join(near, connect(`${folder}/api`))).listen(
  Number(apiPort),
  apiAddress,
  () => console.log('ready')
);
process.stdin.resume().on('close', () => process.exit());
