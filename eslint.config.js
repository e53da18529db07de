import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import seawall from './scripts/lint-rules.js';

const foundations = ['catalog', 'config', 'core', 'protocol', 'redis'];
const features = [
  'auth',
  'cache',
  'circuit',
  'conversation',
  'guards',
  'providers',
  'ratelimit',
  'telemetry',
];

/** What each lib may import. Every arrow points down this list, so no cycle can form. */
const layers = {
  chat: ['failover', ...features, ...foundations],
  failover: ['circuit', 'providers', 'ratelimit', ...foundations],
  ops: [...features, ...foundations],
  ...Object.fromEntries(features.map((feature) => [feature, foundations])),
  protocol: ['core', 'config', 'catalog'],
  redis: ['core', 'config'],
  core: ['config', 'catalog'],
  config: ['catalog'],
  catalog: [],
};

const throughIndex = {
  regex: '^\\.\\./.*\\bsrc/',
  message: 'Enter another lib through its index, as #name.',
};

const importRules = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });

export default defineConfig(
  { ignores: ['dist', '.tools', 'bench/results'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { curly: ['error', 'multi-line'] } },
  {
    files: ['{apps,libs}/*/src/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      ...importRules(throughIndex),
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'AssignmentExpression[left.type="MemberExpression"] > :function',
          message:
            'V8 puts a function that is assigned straight to a property in the old heap, where it ' +
            'keeps its request alive long after the reply. Name it first, or pass it to a method.',
        },
      ],
      // Nest uses classes as injection tokens and as option types, and plain objects fill both.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    // The simulator plays each vendor, and so is exempt.
    files: ['libs/*/src/**/*.ts', 'apps/gateway/src/**/*.ts', 'apps/console/src/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    plugins: { seawall },
    rules: { 'seawall/vendor-names': 'error' },
  },
  Object.entries(layers).map(([lib, allowed]) => ({
    files: [`libs/${lib}/src/**/*.ts`],
    ignores: ['**/*.spec.ts'],
    rules: importRules(throughIndex, {
      regex: `^#(?!(${allowed.join('|')})$)`,
      message: `${lib} may import only: ${allowed.join(', ') || 'packages'}.`,
    }),
  })),
);
