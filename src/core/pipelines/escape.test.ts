import { expect, test } from 'vitest';
import { escapeText } from './escape';

const escape = (text: string) => escapeText(text, name => name === 'TOKEN');

test.each(['plain é', '{{x}} and {{ name }}', '$(X) costs $5', '[[1, 2]]', '{"a": {"b": 1}}'])(
  'text that nothing rewrites stays as it is: %s',
  text => expect(escape(text)).toBe(text)
);

test.each([
  ['{{workflow.name}}', '{{'],
  ['{{item}}', '{{'],
  ['{{=1+1}}', '{{'],
  ["{{$.inputs.parameters['n']}}", '{{'],
  ['an open {{{ brace', '{{'],
  ['$(TOKEN)', '$'],
  ['$(KFP_POD_NAME)', '$'],
  ['$$', '$$'],
  ['$é', '$'],
  ['[[CurrentTime.2006]]', '[['],
  ['[[[Index]]', '[[I']
])('%s is broken up', (text, hazard) => expect(escape(text)).not.toContain(hazard));
