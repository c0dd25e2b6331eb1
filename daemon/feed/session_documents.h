/* What is served about one session. The id is the session's or a Conclusion's. */
#pragma once

#include "daemon/feed/document.h"

document_reader read_judgement, read_story, read_evidence;
