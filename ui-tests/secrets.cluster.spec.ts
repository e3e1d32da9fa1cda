import { expect } from '@playwright/test';
import { IMAGES, Profile, testbedStore } from '../tests/support/cluster';
import { notebook } from '../tests/support/notebooks';
import { contentOf, DIGEST, digests, leaked } from '../tests/support/secrets';
import { Cells } from './cells';
import { test } from './lab';

const TOKEN = 'hf_Zq81xKw0PbT5rLmN';
const TYPED = 'typed-into-the-kernel';

let profile: Profile;
test.beforeEach(async () => void (profile = await Profile.create()));
test.afterEach(() => profile.remove());

const DOCUMENT = notebook(
  [
    `${DIGEST}\ntoken = os.environ["HF_TOKEN"]`,
    'header = "Bearer " + token\nprint(digest(token), digest(os.environ["DB_PASSWORD"]), token)',
    'print(digest(header), os.getenv("OTHER_KEY"))'
  ],
  { slipway: { compute: { image: IMAGES.plain } } }
);

test('Run asks once about secrets, and selected cells take theirs there and back @long', async ({
  page,
  start
}) => {
  const env = { HF_TOKEN: TOKEN, OTHER_KEY: 'other', UNNAMED: 'x' };
  const project = profile.project({ 'n.ipynb': DOCUMENT, 'typed.txt': TYPED }, env);
  const answers: Promise<string>[] = [];
  page.on('requestfinished', request => {
    if (request.url().includes('/slipway/v1/')) {
      answers.push(
        request
          .response()
          .then(response => response!.text())
          .catch(() => '')
      );
    }
  });
  const lab = await start(project, 'n.ipynb');
  const cells = new Cells(lab);
  await lab.connect(profile.name);
  await lab.show('pipeline');
  const section = lab.pipeline.locator('.jp-slipway-Section', {
    hasText: 'Send to your namespace'
  });
  await expect(section.locator('summary')).toContainText('1 missing, 2 to decide');

  // Only the live kernel has this one: the cell that set it is gone.
  await lab.editCell(
    0,
    `${DIGEST}\nos.environ["DB_PASSWORD"] = open("typed.txt").read()\ntoken = os.environ["HF_TOKEN"]`
  );
  await cells.run(0);
  await lab.editCell(0, `${DIGEST}\ntoken = os.environ["HF_TOKEN"]`);
  await expect(section.locator('summary')).toHaveText('Secrets3 to decide');
  await section.getByRole('textbox').fill('UNNAMED');
  await lab.press(section, 'Add');
  await expect(section.getByLabel('UNNAMED')).toBeChecked();

  await lab.runFromPanel();
  await lab.dialog.getByLabel('OTHER_KEY').uncheck();
  await lab.press(lab.dialog, 'Continue');
  await expect(lab.log).toContainText(`${digests(TOKEN, TYPED)} ***`, { timeout: 60_000 });
  await expect(lab.log).toContainText(`${digests(`Bearer ${TOKEN}`)} None`);

  await lab.showTab('n.ipynb');
  await expect(section.locator('summary')).toContainText('3 sent');
  await cells.send(1, 1, 'cluster');
  await expect(cells.output(1)).toContainText(`${digests(TOKEN, TYPED)} ***`, { timeout: 60_000 });
  await expect(cells.strip(1)).toContainText('header');
  await cells.run(2);
  await expect(cells.output(2)).toContainText(`${digests(`Bearer ${TOKEN}`)} other`);
  const stored = await contentOf(testbedStore(project.env.SLIPWAY_STORE!));
  expect(leaked([TOKEN, TYPED], stored, ...(await Promise.all(answers)))).toEqual([]);
});
