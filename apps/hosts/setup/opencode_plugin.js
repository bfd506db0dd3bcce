// Upheld's plugin for OpenCode. `upheld hooks install --host opencode` writes it, and replaces it.
// It holds no rules: each event goes to Upheld's hook, and the hook's answer is carried out.
import { spawn } from "node:child_process"

const HOOK = "exec upheld hook --host opencode"

const IS_HEADLESS = process.argv.includes("run")

// These outlive a start of the plugin: a prompt sent while `opencode run` ends starts it again.
const sessions = new Map()
let pending = Promise.resolve()

const printable = (text) => text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd")

export const Upheld = async ({ client, directory }) => {
  const sessionOf = (id) => {
    if (!sessions.has(id)) sessions.set(id, { id, message: "" })
    return sessions.get(id)
  }

  const ask = (name, id, fields = {}) =>
    new Promise((resolve) => {
      const session = sessionOf(id)
      let root = session
      while (root.parent) root = sessionOf(root.parent)
      const hook = spawn("/bin/sh", ["-c", HOOK], { stdio: ["pipe", "pipe", "ignore"] })
      const chunks = []
      hook.stdout.on("data", (chunk) => chunks.push(chunk))
      hook.stdin.on("error", () => {})
      hook.on("error", () => resolve({}))
      hook.on("close", () => {
        try {
          resolve(JSON.parse(Buffer.concat(chunks).toString() || "{}"))
        } catch {
          resolve({})
        }
      })
      hook.stdin.end(
        JSON.stringify({
          hook_event_name: name,
          cwd: directory,
          session_id: root.id,
          agent_id: session.parent ? id : "",
          agent_type: session.kind,
          model: session.model,
          ...fields,
        }),
      )
    }).then(async (answer) => {
      if (answer.notice) await tell(answer.notice)
      return answer
    })

  const tell = async (message) => {
    if (IS_HEADLESS) return console.error(message)
    const variant = message.startsWith("Upheld: PASS") ? "success" : "warning"
    await client.tui.showToast({ body: { message, variant, duration: 15000 } }).catch(() => {})
  }

  // No handler can refuse a stop, so the refusal is sent as the next prompt.
  const judge = async (id, { maySendBack = true } = {}) => {
    const session = sessionOf(id)
    while (session.isAtWork) {
      session.isAtWork = false
      const { refusal } = await ask("stop", id, { message: session.message })
      if (!refusal || !maySendBack) return
      // Without its own agent, a session that may only read would go on as one that may write.
      const body = { ...session.settings, parts: [{ type: "text", text: refusal }] }
      await client.session.prompt({ path: { id }, body })
      // `opencode run` has stopped printing by now, and would end on the refused message.
      if (IS_HEADLESS && !session.parent) {
        console.error(`Upheld sent the agent back. It now says:\n${printable(session.message)}`)
      }
    }
  }

  const judgeWhenIdle = (id) => {
    const { parent, isInBackground } = sessionOf(id)
    if (parent && !isInBackground) return // it is judged when its task returns
    pending = pending.then(() => judge(id, { maySendBack: !parent })).catch(() => {})
  }

  // The parent is still waiting, so it gets the subagent's last word instead of a refused one.
  const judgeSubagent = async (result) => {
    const { sessionId, background } = result.metadata ?? {}
    if (!sessionId) return
    const session = sessionOf(sessionId)
    session.isInBackground = Boolean(background)
    if (background) return
    const first = session.message
    await judge(sessionId).catch(() => {})
    if (first) result.output = result.output.replace(first, () => session.message)
  }

  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") {
        const { id, parentID, agent } = properties.info
        Object.assign(sessionOf(id), { parent: parentID, kind: agent })
      } else if (type === "session.idle") {
        judgeWhenIdle(properties.sessionID)
      } else if (type === "session.error" && properties.error?.name === "MessageAbortedError") {
        sessionOf(properties.sessionID).isAtWork = false // the person interrupted it
      }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = sessionOf(sessionID)
      Object.assign(session, { model: message.model?.modelID, message: "", isAtWork: true })
      const { agent, model } = message
      session.settings = { agent, model, variant: model?.variant }
      session.started ??= ask("session.created", sessionID)
      await session.started
      await ask("chat.message", sessionID, { prompt: parts.map((part) => part.text ?? "").join("\n") })
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const { briefing } = (await sessions.get(sessionID)?.started) ?? {}
      if (briefing) system.push(briefing)
    },
    "tool.execute.before": async (input, output) => {
      const { refusal } = await ask("tool.execute.before", input.sessionID, { input, output })
      if (refusal) throw new Error(refusal)
    },
    "tool.execute.after": async (input, output) => {
      await ask("tool.execute.after", input.sessionID, { input, output })
      if (input.tool === "task") await judgeSubagent(output)
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      sessionOf(sessionID).message = text
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await ask("experimental.session.compacting", sessionID)
    },
    // `opencode run` ends as soon as the session is idle, but waits for this.
    dispose: async () => {
      for (let awaited; awaited !== pending; ) await (awaited = pending)
    },
  }
}
