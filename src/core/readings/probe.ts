import { type Files, MOUNTS, OWN_CGROUPS, readCgroup } from './cgroup';
import type { ICpuCount } from './cpu';
import {
  heldGpus,
  type IGpus,
  NO_ANSWER,
  noGpus,
  NOT_INSTALLED,
  NVIDIA_SMI_ARGUMENTS,
  readNvidiaSmi
} from './nvidia-smi';

const UPTIME = '/proc/uptime';
const [SMI, SMI_STATUS, DEVICES] = ['nvidia-smi', 'status', 'devices'];
const NOT_FOUND_STATUS = 127;
/** As coreutils' and BusyBox's `timeout` end. */
const TIMED_OUT_STATUSES = [124, 137, 143];

/** It prints each file after a line "@ path", and needs little but the shell's own commands. */
const SCRIPT = [
  'show() { [ -r "$1" ] || return 0; echo "@ $1";',
  'while IFS= read -r line; do case $line in $2) printf "%s\\n" "$line";; esac; done <"$1"; };',
  'usage() { for name in release_agent cgroup.events cpu.stat cpuacct.usage memory.current',
  'memory.usage_in_bytes; do show "$1/$name" "*"; done; show "$1/memory.stat" "*inactive_file*"; };',
  `look() { echo @@; show ${OWN_CGROUPS} "*"; show ${MOUNTS} "* - cgroup*"; show ${UPTIME} "*";`,
  'while read -r _ _ _ root point rest; do case $rest in *"- cgroup2 "*|*"- cgroup "*cpuacct*|*"- cgroup "*memory*)',
  'seen=.; while IFS=: read -r _ _ own; do own=${own#"${root%/}"}; own=${own%/};',
  `[ "$own" = "$seen" ] || usage "$point$own"; seen=$own; done <${OWN_CGROUPS};; esac; done <${MOUNTS}; };`,
  'look; if [ "$1" = twice ]; then sleep 1; look; fi;',
  `if [ "$2" = gpus ]; then echo "@ ${DEVICES}"; echo "$NVIDIA_VISIBLE_DEVICES"; echo "@ ${SMI}";`,
  'limit=; command -v timeout >/dev/null && limit="timeout -s KILL 6";',
  `$limit nvidia-smi ${NVIDIA_SMI_ARGUMENTS.join(' ')} 2>&1; printf "\\n@ ${SMI_STATUS}\\n%s\\n" $?; fi`
].join(' ');

/** A fixed line that only reads. Looking twice gives a first figure for the CPU. */
export function probeCommand({ twice, gpus }: { twice: boolean; gpus: boolean }): string[] {
  return ['/bin/sh', '-c', SCRIPT, 'slipway', twice ? 'twice' : 'once', gpus ? 'gpus' : 'no-gpus'];
}

export interface IProbe extends IGpus {
  /** One for each look. */
  counts: (ICpuCount | null)[];
  memory: number | null;
}

/** The output may be cut short, and is whatever the pod chose to print. */
export function readProbe(output: string, reservedGpus: number): IProbe {
  const whole = output.slice(0, output.lastIndexOf('\n') + 1);
  const looks = whole.split(/^@@\n/m).slice(1, 3).map(filesOf);
  const last = looks.at(-1) ?? new Map();
  return {
    counts: looks.map(countOf),
    memory: possible(readCgroup(last).memory),
    ...(reservedGpus ? gpusOf(last, reservedGpus) : { gpus: [], missing: null })
  };
}

function filesOf(look: string): Files {
  const parts = look.split(/^@ /m).slice(1);
  return new Map(
    parts.map(part => [part.slice(0, part.indexOf('\n')), part.slice(part.indexOf('\n') + 1)])
  );
}

function countOf(files: Files): ICpuCount | null {
  const seconds = readCgroup(files).cpuSeconds;
  const uptime = /^\d{1,12}\.\d+/.exec(files.get(UPTIME) ?? '');
  return seconds !== null && uptime ? { seconds, at: Number(uptime[0]) } : null;
}

const MOST_BYTES = 2 ** 47;

function possible(bytes: number | null): number | null {
  return bytes !== null && bytes <= MOST_BYTES ? bytes : null;
}

function gpusOf(files: Files, reserved: number): IGpus {
  const status = parseInt(files.get(SMI_STATUS) ?? '');
  if (Number.isNaN(status) || TIMED_OUT_STATUSES.includes(status)) {
    return NO_ANSWER;
  }
  if (status === NOT_FOUND_STATUS) {
    return NOT_INSTALLED;
  }
  const { gpus, missing } = readNvidiaSmi(files.get(SMI) ?? '', status);
  const held = heldGpus(gpus, reserved, files.get(DEVICES)?.trim());
  return gpus.length && !held.length
    ? noGpus('unsupported', 'It sees more GPUs than it holds, so its own cannot be told apart.')
    : { gpus: held, missing };
}
