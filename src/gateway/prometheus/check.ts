import type { Check } from '../../contract/connection';
import { causeAndFix } from '../doctor/checks';
import type { IHost } from '../host/host';
import { openPrometheus } from './client';
import { uncollected } from './survey';

const name = 'Prometheus';

/** None when no Prometheus is configured. Without DCGM it passes: not every cluster has GPUs. */
export async function prometheusChecks(host: IHost): Promise<Check[]> {
  try {
    const prometheus = await openPrometheus(host);
    if (!prometheus) {
      return [];
    }
    const [cpu, memory, gpus] = await Promise.all([
      uncollected(prometheus, 'cpu'),
      uncollected(prometheus, 'memory'),
      uncollected(prometheus, 'gpuMemory')
    ]);
    const lacking = cpu ?? memory;
    if (lacking) {
      return [{ name, status: 'warning', ...causeAndFix(lacking.message) }];
    }
    const detail = `${prometheus.address} has cAdvisor's series${gpus ? ', but not' : ' and'} DCGM's.`;
    return [{ name, status: 'ok', detail, fix: gpus && causeAndFix(gpus.message).fix }];
  } catch (error) {
    return [{ name, status: 'failed', ...causeAndFix(error) }];
  }
}
