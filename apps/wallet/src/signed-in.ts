import { finishSignIn } from '@quorate/sdk/sign-in';

finishSignIn();
