cmake_minimum_required(VERSION 3.16)
project(verify-capture C)

find_package(wayseal 0.1 REQUIRED)
add_executable(verify-capture verify-capture.c)
target_link_libraries(verify-capture PRIVATE wayseal::static pcap)
