// Cognito sign-in: authorization code with PKCE. Tokens last as long as the browser tab.

const page = location.origin + location.pathname;
let client = null;

const recall = (key) => JSON.parse(sessionStorage.getItem(key));
const remember = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

const base64url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
const random = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

function leaveFor(path, parameters) {
  location.assign(`${client.domain}${path}?${new URLSearchParams({ client_id: client.client_id, ...parameters })}`);
  return new Promise(() => {});
}

async function signIn() {
  const attempt = { state: random(), verifier: random(), hash: location.hash };
  remember("attempt", attempt);
  return leaveFor("/oauth2/authorize", {
    response_type: "code",
    scope: "openid",
    redirect_uri: page,
    state: attempt.state,
    code_challenge_method: "S256",
    code_challenge: base64url(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier))),
  });
}

async function exchange(grant) {
  const body = new URLSearchParams({ client_id: client.client_id, ...grant });
  const response = await fetch(`${client.domain}/oauth2/token`, { method: "POST", body });
  if (!response.ok) return false;
  const tokens = await response.json();
  remember("session", {
    token: tokens.id_token,
    refresh: tokens.refresh_token ?? grant.refresh_token,
    renewAt: Date.now() + (tokens.expires_in - 60) * 1000,
  });
  return true;
}

/** Finishes a sign-in that has just come back. `settings` is null where there is no sign-in. */
export async function start(settings) {
  client = settings;
  const reply = new URLSearchParams(location.search);
  if (!client || !reply.has("state")) return;
  const attempt = recall("attempt");
  sessionStorage.removeItem("attempt");
  history.replaceState(null, "", page + (attempt?.hash ?? ""));
  const ours = attempt?.state === reply.get("state") && reply.has("code");
  const grant = { grant_type: "authorization_code", code: reply.get("code"), redirect_uri: page };
  if (!ours || !(await exchange({ ...grant, code_verifier: attempt.verifier }))) {
    throw new Error("Sign-in did not finish. Please try again.");
  }
}

let renewing = null;

async function renew(session) {
  const grant = { grant_type: "refresh_token", refresh_token: session?.refresh };
  if (!session || !(await exchange(grant))) await signIn();
}

export async function credentials() {
  if (!client) return {};
  const session = recall("session");
  if (!session || session.renewAt < Date.now()) {
    await (renewing ??= renew(session).finally(() => (renewing = null)));
  }
  return { Authorization: `Bearer ${recall("session").token}` };
}

export const forget = () => sessionStorage.removeItem("session");

export async function signOut() {
  const body = new URLSearchParams({ client_id: client.client_id, token: recall("session")?.refresh });
  forget();
  await fetch(`${client.domain}/oauth2/revoke`, { method: "POST", body }).catch(() => {});
  return leaveFor("/logout", { logout_uri: page });
}
