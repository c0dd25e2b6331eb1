/* The verbs of the admin protocol. Each ends its call, now or later. */
#pragma once

#include "daemon/admin/call.h"

/* A line_handler that runs the verb named, with a struct admin_parts. */
void admin_take_line(void *parts, struct client *client, struct text line);

void admin_status(struct call *call);
void admin_relays(struct call *call);
void admin_doctor(struct call *call);

void admin_explain(struct call *call);
void admin_sessions(struct call *call);
void admin_conclusions(struct call *call);
void admin_games(struct call *call);
void admin_standings(struct call *call);
void admin_rules(struct call *call);

void admin_import(struct call *call);
void admin_export(struct call *call);

void admin_watch(struct call *call);
void admin_recheck(struct call *call);
void admin_distrust(struct call *call);
void admin_republish(struct call *call);
void admin_reload(struct call *call);
void admin_ban(struct call *call);
void admin_unban(struct call *call);
void admin_bans(struct call *call);

void admin_members(struct call *call);
void admin_set_member(struct call *call);
void admin_keep_rules(struct call *call);

void admin_evidence(struct call *call);
void admin_hopeless(struct call *call);
