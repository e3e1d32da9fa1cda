import js from '@eslint/js';
import jupyter from '@jupyter/eslint-plugin';
import { defineConfig } from 'eslint/config';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const NODE = ['node:*', '**/gateway/**'];
const BROWSER = ['@jupyterlab/*', '@lumino/*', 'react', '**/ui/**'];
const KUBERNETES_TYPES_ONLY = { group: ['@kubernetes/*'], allowTypeImports: true };

/** What a layer may not import. docs/architecture.md says why. */
function layer(files, ...patterns) {
  return {
    files,
    ignores: ['**/*.test.ts'],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] }
  };
}

export default defineConfig([
  { ignores: ['.cache', '.venv', 'dist', 'lib', 'jupyterlab_slipway', 'test-results'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: {
      curly: 'error',
      eqeqeq: 'error',
      '@typescript-eslint/naming-convention': [
        'error',
        { selector: 'interface', format: ['PascalCase'], prefix: ['I'] }
      ]
    }
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.{ts,tsx}'],
    ignores: ['**/*.test.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.tsx'],
      'import-x/resolver-next': [createTypeScriptImportResolver()]
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/no-floating-promises': 'error'
    }
  },
  {
    files: ['src/index.ts', 'src/ui/**'],
    plugins: { jupyter, 'react-hooks': reactHooks },
    rules: {
      ...reactHooks.configs.recommended.rules,
      'jupyter/plugin-activation-args': 'error',
      'jupyter/plugin-description': 'error',
      'jupyter/no-translation-concatenation': 'error',
      'jupyter/no-dynamic-translation': 'error',
      'jupyter/no-untranslated-string': 'error',
      'jupyter/incorrect-translator-usage': 'error',
      'jupyter/require-signal-this-arg': 'error'
    }
  },
  layer(['src/contract/**'], { regex: '^(?!zod$|\\./)' }),
  layer(['src/core/**'], { group: [...NODE, ...BROWSER] }, KUBERNETES_TYPES_ONLY),
  layer(['src/gateway/**'], { group: BROWSER }),
  layer(['src/index.ts', 'src/ui/**'], { group: NODE }, KUBERNETES_TYPES_ONLY)
]);
