#ifndef ASSAY_VALIDATOR_REPORT_RULE_SET_H_
#define ASSAY_VALIDATOR_REPORT_RULE_SET_H_

namespace assay {

// The release, and a hash of the sources that judge a model.
extern const char* const kRuleSet;

}  // namespace assay

#endif  // ASSAY_VALIDATOR_REPORT_RULE_SET_H_
