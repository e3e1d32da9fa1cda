import { expect, test } from 'vitest';
import { COMPONENTS } from '../../monitoring/source/components';
import { configMapOf } from '../../monitoring/source/dashboard';
import { WORKLOADS } from '../../monitoring/source/workloads';

test.each([COMPONENTS, WORKLOADS])('ConfigMap %# is what its source makes', async dashboard => {
  await expect(await configMapOf(dashboard)).toMatchFileSnapshot(
    `../../monitoring/${dashboard.uid}.yaml`
  );
});
