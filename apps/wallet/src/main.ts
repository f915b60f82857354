import { DiscloseStep } from './disclose-step.js';
import { Status } from './dom.js';
import { startRequestStep } from './request-step.js';
import { VerifyStep } from './verify-step.js';

const verifyStep = new VerifyStep();
const discloseStep = new DiscloseStep((presentation) => verifyStep.show(presentation));

startRequestStep((credential) => {
  discloseStep.show(credential);
  verifyStep.clear();
}).catch((error: unknown) => new Status('committee-status').fail(error));
