// Signs a holder in at one of a committee's OpenID Connect providers: once, for all of its issuers.

export { finishSignIn } from './sign-in/window.js';
export { signIn, type SignIn, type SignInOptions } from './sign-in/sign-in.js';
