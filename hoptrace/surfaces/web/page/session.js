// Who is signed in. The token lasts as long as the tab, and a change of user loads the page afresh.

import { errorOfReply, get, sendRequest } from "./client.js";
import { byId, el, fill } from "./dom.js";

// Each sign-out starts a new visit. A page or an address from an earlier one is somebody else's.
const currentVisit = () => sessionStorage.getItem("visit") ?? "";
const VISIT_AT_LOAD = currentVisit();
let wasAdmitted = false;
let signingIn = null;

export function noteAdmission() {
  wasAdmitted = true;
}

function startAfresh() {
  document.documentElement.hidden = true;
  // Some browsers put what was typed back after a reload.
  for (const field of document.querySelectorAll("textarea, input:not([type=checkbox], [type=radio])")) field.value = "";
  history.replaceState(null, "", location.pathname);
  location.reload();
}

function signOut(hint = "") {
  sessionStorage.clear();
  sessionStorage.setItem("visit", Date.now());
  sessionStorage.setItem("hint", hint);
  startAfresh();
}

/** Marks the address as this visit's. False where Back or Forward has led to an earlier visit's. */
export function claimHistoryEntry() {
  const visit = currentVisit();
  if (visit !== VISIT_AT_LOAD || (visit && (history.state?.visit ?? visit) !== visit)) {
    startAfresh();
    return false;
  }
  history.replaceState({ ...history.state, visit }, "");
  return true;
}

/** Called on a 401. One prompt serves all the calls that wait for it. */
export function signIn() {
  if (wasAdmitted || sessionStorage.getItem("token")) {
    signOut("You were signed out. Whoever runs the server can give you a new token.");
    return new Promise(() => {}); // the page is about to go, and the call must not be repeated as someone else
  }
  signingIn ??= new Promise((resolve) => {
    const [dialog, field, hint] = ["token-dialog", "token", "token-hint"].map(byId);
    const showSignedOut = (isOut) => {
      byId("signed-out").hidden = !isOut;
      byId("content").hidden = isOut;
    };
    hint.textContent = sessionStorage.getItem("hint") || "Whoever runs it can give you one.";
    sessionStorage.removeItem("hint");
    byId("token-form").onsubmit = async (event) => {
      event.preventDefault();
      const token = field.value.trim();
      try {
        const response = await sendRequest("session", token);
        if (!response.ok) throw response.status === 401 ? new Error("That token was not accepted.") : await errorOfReply(response);
      } catch (error) {
        hint.textContent = error.message;
        return field.select();
      }
      sessionStorage.setItem("token", token);
      showSignedOut(false);
      dialog.close();
      resolve();
    };
    dialog.onclose = () => {
      field.value = "";
      if (byId("content").hidden) byId("sign-in").focus();
      else if (!byId("content").contains(document.activeElement)) byId("content").focus();
    };
    byId("sign-in").onclick = () => dialog.showModal();
    dialog.showModal();
    showSignedOut(true);
  });
  return signingIn;
}

export function showAccount() {
  const show = (tenant) => fill(byId("account"),
    tenant && el("span.tag", { title: `Tenant: ${tenant}` }, el("span.unseen", "Tenant: "), tenant),
    sessionStorage.getItem("token") && el("button.small", { onclick: () => signOut() }, "Sign out"),
  );
  get("session").then(({ tenant }) => show(tenant), () => {
    show(null); // the view says what failed, and signing out needs no server
    addEventListener("hashchange", showAccount, { once: true });
  });
}

// No view may hold up a sign-out by asking whether to leave.
addEventListener("beforeunload", (event) => document.documentElement.hidden && event.stopImmediatePropagation());
addEventListener("pageshow", (event) => event.persisted && claimHistoryEntry());
