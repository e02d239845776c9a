-- Turns the comments that `wayseal verify --annotate` writes into fields to filter on.
--
-- Copy this file into Wireshark's folder of personal Lua plugins, or run
--     tshark -X lua_script:wayseal.lua -r annotated.pcapng -Y 'wayseal.verdict != "valid"'
--
-- A comment is `wayseal: VERDICT[; findings: A B C][; reason: TEXT]`.

local wayseal = Proto("wayseal", "Wayseal")
local comments = Field.new("frame.comment")

local verdict_field = ProtoField.string("wayseal.verdict", "Verdict")
local finding_field = ProtoField.string("wayseal.finding", "Finding")
local reason_field = ProtoField.string("wayseal.reason", "Reason")
wayseal.fields = { verdict_field, finding_field, reason_field }

local failure = ProtoExpert.new("wayseal.failure", "The message failed verification",
    expert.group.SECURITY, expert.severity.ERROR)
wayseal.experts = { failure }

local is_no_failure = { valid = true, copy = true, unsigned = true, encrypted = true, not_v2x = true }

-- A capture that was annotated twice has two comments, and the last is the newest.
local function newest_verdict()
    local verdict, details
    for _, comment in ipairs({ comments() }) do
        local name, rest = tostring(comment.value):match("^wayseal: ([%w_]+)(.*)$")
        if name then
            verdict = name
            details = rest
        end
    end
    return verdict, details
end

function wayseal.dissector(_, _, tree)
    local verdict, details = newest_verdict()
    if not verdict then
        return
    end
    local subtree = tree:add(wayseal):append_text(": " .. verdict)
    local verdict_item = subtree:add(verdict_field, verdict)
    for finding in (details:match("^; findings: ([^;]*)") or ""):gmatch("%S+") do
        subtree:add(finding_field, finding)
    end
    local reason = details:match("; reason: (.*)$")
    if reason then
        subtree:add(reason_field, reason)
    end
    if not is_no_failure[verdict] then
        verdict_item:add_proto_expert_info(failure, reason and verdict .. ": " .. reason or verdict)
    end
end

register_postdissector(wayseal)
