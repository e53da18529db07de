import { signIn } from './api/session.js';
import { Field, Form } from './ui/form.js';
import { Problem } from './ui/parts.js';

export function SignIn({ problem }: { problem?: string }) {
  return (
    <main class="sign-in card">
      <h1>Sign in to Seawall</h1>
      <p class="muted">
        Use the config's <code>auth.adminKey</code>. <code>seawall dev</code> prints a link that
        holds one. The key stays in this tab.
      </p>
      <Form label="Sign in" onSubmit={({ key = '' }) => signIn(key)}>
        <Field label="Admin key" name="key" type="password" required />
        <Problem>{problem}</Problem>
        <button class="primary">Open the console</button>
      </Form>
    </main>
  );
}
