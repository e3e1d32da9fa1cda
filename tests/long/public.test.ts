import { expect, test } from 'vitest';
import { compareWithNbclient } from '../support/nbclient';
import { Project } from '../support/project';
import { checkOut, publicFiles } from '../support/public';

test.each(publicFiles('runs'))(
  '$file gives the outputs of nbclient',
  async ({ repository, commit, file, cells, deterministic }) => {
    const project = new Project();
    checkOut(repository, commit, project.folder);
    const result = await compareWithNbclient(project, file);
    console.log(
      `${file}: ${result.compared} of ${result.cells} cells compared, ${result.textOnly} by text only`
    );
    expect(result).toMatchObject({ cells, different: [] });
    expect(result.compared).toBeGreaterThanOrEqual(deterministic === 'no' ? cells / 2 : cells);
  }
);
