//! A record's headers.

use std::ffi::CStr;
use std::ptr;

use rdkafka::bindings::{rd_kafka_header_get_last, rd_kafka_message_headers};
use rdkafka::error::IsError;
use rdkafka::message::BorrowedMessage;

/// The address of the unit that heard a raw message.
pub(crate) const UNIT: &CStr = c"originIp";
/// Where the router read a record, as `TOPIC/PARTITION/OFFSET`.
pub(crate) const ORIGIN: &CStr = c"wayseal-origin";

/// The value of the last header of that name. The crate's own look-up panics if any header's name
/// is not UTF-8.
#[allow(unsafe_code)]
pub(crate) fn value<'m>(message: &'m BorrowedMessage, name: &CStr) -> Option<&'m [u8]> {
    let mut headers = ptr::null_mut();
    let mut value = ptr::null();
    let mut len = 0;
    // SAFETY: the message is alive, and owns its headers and their values for as long as it is
    // borrowed. Each pointer is used only after the call that sets it has succeeded.
    unsafe {
        let is_found = !rd_kafka_message_headers(message.ptr(), &mut headers).is_error()
            && !rd_kafka_header_get_last(headers, name.as_ptr(), &mut value, &mut len).is_error()
            && !value.is_null();
        is_found.then(|| std::slice::from_raw_parts(value.cast(), len))
    }
}
