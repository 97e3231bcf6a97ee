if HAVE_OFFLINE
noinst_LIBRARIES += team/libteam.a
endif
team_libteam_a_SOURCES = \
	team/parcel.c team/parcel.h \
	team/team.c team/team.h \
	team/transport.c team/transport.h
