// A transfer in a process of its own, which kills itself after `dieAt` bytes.
import { transfer } from '../../src/gateway/stores/transfer';
import { storeAt } from './transfer-stores';

const { from, to, items, dieAt = Infinity } = JSON.parse(process.argv[2]);
void transfer(storeAt(from), storeAt(to), items, {
  progress: ({ done }) => done >= dieAt && process.kill(process.pid, 'SIGKILL')
});
