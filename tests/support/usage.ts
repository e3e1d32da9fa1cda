export const MEBIBYTE = 2 ** 20;

/** A busy GPU, and one that tells nothing, as under MIG. */
export const NVIDIA_SMI = `#!/bin/sh
echo "0, GPU-aaa, 87, 1024, 40960, 61, 250.5, 400.00, NVIDIA A100"
echo "1, GPU-bbb, [N/A], [N/A], [N/A], 40, [N/A], [N/A], NVIDIA A100 MIG"
`;

/** A cell that holds so much memory, and spends so much CPU time. Both may be expressions. */
export const uses = (mebibytes: number | string, seconds: number | string) => `import os, time
held = b"x" * (${mebibytes} << 20)
until = time.process_time() + ${seconds}
while time.process_time() < until: pass`;
