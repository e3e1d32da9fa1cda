import { Document, Scalar, type ScalarTag, visit } from 'yaml';

/** PyYAML refuses these, or takes them for line breaks. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Text that some reader would take for something else. */
const AMBIGUOUS = /^(=|<<|0o[0-7]+)$/;

/** To PyYAML a number without a decimal point, such as `1e-7`, is text. */
const POINTED: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  test: /^-?\d\.0e[-+]\d+$/,
  identify: value => typeof value === 'number' && /^-?\de/.test(String(value)),
  resolve: Number,
  stringify: ({ value }) => String(value).replace('e', '.0e')
};

/** Kubernetes and Python read YAML 1.1, where an unquoted `no` or `on` is not text. */
export function toYaml(objects: object[]): string {
  return objects.map(toDocument).join('---\n');
}

function toDocument(object: object): string {
  const document = new Document(object, {
    aliasDuplicateObjects: false,
    version: '1.1',
    customTags: tags => [POINTED, ...tags]
  });
  visit(document, {
    Scalar(_, node) {
      const { value } = node;
      if (typeof value === 'string' && (AMBIGUOUS.test(value) || value.search(UNPRINTABLE) >= 0)) {
        node.type = Scalar.QUOTE_DOUBLE;
      }
    }
  });
  return document
    .toString({ lineWidth: 0, directives: false })
    .replace(UNPRINTABLE, found => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
